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
        mem_mb=jobs.vector_memory_mb,
        runtime=lambda wildcards, attempt: 30 * attempt,
    params:
        settings=lambda wildcards: catalogue.vectors(wildcards.treebank).as_argument(),
    shell:
        "depspectrum step vectors {input.parts:q} --settings {params.settings:q}"
        " --out {output.vectors:q} --coverage {output.coverage:q} 2> {log:q}"
