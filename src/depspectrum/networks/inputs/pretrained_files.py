"""Naming the file that keeps a pretrained model's folder from loading."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open

from depspectrum.errors import InputError


def unloadable(folder: Path, error: Exception) -> InputError:
    for file in sorted(folder.iterdir()):
        try:
            if file.suffix == ".json":
                json.loads(file.read_bytes())
            elif file.suffix == ".safetensors":
                safe_open(file, "np")
        except (ValueError, SafetensorError):
            return InputError(f"{file} is cut off or damaged. Copy or fetch it again.")
    return InputError(f"{folder} could not be loaded as a pretrained model: {error}")
