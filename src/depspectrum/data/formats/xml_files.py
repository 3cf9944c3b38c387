"""XML that is read without its entities, and written back as it was."""

from pathlib import Path
from typing import Any

from depspectrum.common.errors import InputError
from depspectrum.data.formats.input_files import InputFile

Element = Any  # of lxml, which the rule files must do without


def xml_root(file: InputFile, program: str) -> Element:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    content = file.whole()
    try:
        root = etree.fromstring(content.lstrip(), parser)
        declared = root.getroottree().docinfo.internalDTD
        has_entities = declared is not None and bool(declared.entities())
    except etree.XMLSyntaxError as error:
        if not (has_entities := b"<!ENTITY" in content):
            raise InputError(
                f"{file} is damaged ({error.msg}). Save it again from {program}."
            ) from None
    if has_entities:
        raise InputError(
            f"{file} declares entities, which can expand without bound. Save it again from "
            f"{program}."
        )
    return root


def add_child(
    parent: Element, tag: str, attributes: dict[str, str], text: str | None = None
) -> Element:
    from lxml import etree

    child = etree.SubElement(parent, tag, attributes)
    try:
        child.text = text
    except ValueError:
        raise InputError(f"XML cannot hold {text!r}. Write to a .conllu file.") from None
    return child


def put_after(earlier: Element, element: Element) -> None:
    """On a line of its own, indented like the one before it."""
    previous = earlier.getprevious()
    space = earlier.getparent().text if previous is None else previous.tail
    earlier.addnext(element)
    element.tail, earlier.tail = earlier.tail, space


def write_xml(path: Path, root: Element) -> None:
    tree = root.getroottree()
    with path.open("wb") as file:
        tree.write(file, encoding=tree.docinfo.encoding or "UTF-8", xml_declaration=True)
