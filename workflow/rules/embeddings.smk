rule vectors:
    input:
        download=unchanging(jobs.vector_receipts),
        files=plainly(jobs.vector_files),
        parts=[data.part("train"), data.part("dev"), data.part("test")],
    output:
        vectors=data.vectors,
        coverage=data.coverage,
    log:
        layout.log("vectors", "{treebank}"),
    conda:
        "../../envs/core.yaml"
    resources:
        # Text is streamed, but gensim holds a whole model in memory.
        mem_mb=lambda wildcards, attempt: attempt
        * (2000 if catalogue.vectors(wildcards.treebank).format == "text" else 12000),
        runtime=lambda wildcards, attempt: 30 * attempt,
    params:
        settings=lambda wildcards: catalogue.vectors(wildcards.treebank).as_argument(),
    shell:
        "{STEP} vectors {input.parts:q} --settings {params.settings:q}"
        " --out {output.vectors:q} --coverage {output.coverage:q} 2> {log:q}"
