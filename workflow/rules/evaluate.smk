rule score:
    """Goes before more training, so that a report on the runs so far misses none."""
    input:
        reads(
            "score",
            gold=target_data.part("test"),
            predicted=seeded.predictions("{target}"),
        ),
    output:
        scores=seeded.scores("{target}"),
    log:
        layout.log("score", "{treebank}", "{model}", "{size}", "seed{seed}", "{target}"),
    priority: 5
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=500,
    shell:
        "depspectrum step score --gold {input.gold:q} --predicted {input.predicted:q}"
        " --out {output.scores:q} 2> {log:q}"


rule vote:
    input:
        reads(
            "vote",
            predictions=jobs.voters,
        ),
    output:
        predictions=ensemble.predictions("{treebank}"),
    log:
        layout.log("vote", "{treebank}", "{model}", "{size}", "seeds{seeds}"),
    priority: 5
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=500,
    shell:
        "depspectrum step vote {input.predictions:q} --out {output.predictions:q} 2> {log:q}"


use rule score as score_ensemble with:
    input:
        reads(
            "score_ensemble",
            gold=data.part("test"),
            predicted=ensemble.predictions("{treebank}"),
        ),
    output:
        scores=ensemble.scores("{treebank}"),
    log:
        layout.log("score", "{treebank}", "{model}", "{size}", "seeds{seeds}"),
