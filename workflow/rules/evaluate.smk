rule score:
    """Goes before more training, so that a report on the runs so far misses none."""
    input:
        gold=data.part("test"),
        predicted=seeded.predictions("{treebank}"),
    output:
        scores=seeded.scores("{treebank}"),
    log:
        layout.log("score", "{treebank}", "{model}", "{size}", "seed{seed}"),
    priority: 5
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=500,
    shell:
        "depspectrum step score --gold {input.gold:q} --predicted {input.predicted:q}"
        " --out {output.scores:q} 2> {log:q}"
