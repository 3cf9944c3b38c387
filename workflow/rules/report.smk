rule study_report:
    input:
        scores=once_decided(jobs.score_files),
        pieces=plainly(jobs.piece_counts),
    output:
        page=report(study.page, category="Studies"),
        headline=study.headline,
        scores=study.scores,
    log:
        layout.log("report", "{study}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
    params:
        plan=lambda wildcards: jobs.plan(wildcards).as_argument(),
    script:
        "../scripts/study_report.py"


use rule study_report as partial_report with:
    input:
        scores=[],
    output:
        page=study.partial.page,
    log:
        layout.log("report", "{study}", "partial"),
    params:
        plan=plainly(lambda wildcards: jobs.plan(wildcards).as_argument()),
        # As inputs, these would let a run that is out of date start training.
        finished=jobs.finished_scores,


rule language_report:
    input:
        scores=once_decided(jobs.score_files),
        pieces=plainly(jobs.piece_counts),
    output:
        page=study.language_page("{treebank}"),
    log:
        layout.log("report", "{study}", "languages", "{treebank}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
    params:
        plan=lambda wildcards: jobs.plan(wildcards).as_argument(),
    script:
        "../scripts/language_report.py"


rule published_report:
    output:
        page=report(layout.report(PUBLISHED).page, category="Published"),
    log:
        layout.log("report", PUBLISHED),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
    script:
        "../scripts/published_report.py"
