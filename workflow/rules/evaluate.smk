rule score:
    input:
        gold=data.part("test"),
        predicted=seeded.predictions("{treebank}"),
    output:
        scores=seeded.scores("{treebank}"),
    log:
        layout.log("score", "{treebank}", "{model}", "{size}", "seed{seed}"),
    priority: 5  # so that a report on the runs so far misses none
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=500,
    shell:
        "{STEP} score --gold {input.gold:q} --predicted {input.predicted:q}"
        " --out {output.scores:q} 2> {log:q}"
