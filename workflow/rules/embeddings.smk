rule fasttext:
    input:
        reads(
            "fasttext",
            download=jobs.vector_receipts,
            files=jobs.text_files,
            held_out=[data.part("dev"), data.part("test")],
        ),
    output:
        vectors=data.fasttext,
        record=data.fasttext_record,
    log:
        layout.log("fasttext", "{treebank}"),
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: 3000 * attempt,
        runtime=lambda wildcards, attempt: 120 * attempt,
    params:
        settings=lambda wildcards: catalogue.texts(wildcards.treebank).as_argument(),
    shell:
        "depspectrum step fasttext {input.held_out:q} --settings {params.settings:q}"
        " --out {output.vectors:q} --record {output.record:q} 2> {log:q}"


rule vectors:
    input:
        reads(
            "vectors",
            download=jobs.vector_receipts,
            files=jobs.vector_files,
            parts=[data.part("train"), data.part("dev"), data.part("test")],
        ),
    output:
        vectors=data.vectors,
        coverage=data.coverage,
    log:
        layout.log("vectors", "{treebank}"),
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=jobs.vector_memory_mb,
        runtime=lambda wildcards, attempt: 30 * attempt,
    params:
        settings=lambda wildcards: catalogue.vectors(wildcards.treebank).as_argument(),
    shell:
        "depspectrum step vectors {input.parts:q} --settings {params.settings:q}"
        " --out {output.vectors:q} --coverage {output.coverage:q} 2> {log:q}"


rule pieces:
    input:
        reads(
            "pieces",
            encoder=jobs.tokenizer_receipts,
            train=data.part("train"),
        ),
    output:
        counts=data.pieces("{key}"),
    log:
        layout.log("pieces", "{treebank}", "{key}"),
    localrule: True
    conda:
        "../../envs/train.yaml"
    resources:
        mem_mb=2000,
    params:
        encoder=jobs.tokenizer,
    shell:
        "depspectrum step pieces --train {input.train:q} --encoder {params.encoder:q}"
        " --out {output.counts:q} 2> {log:q}"
