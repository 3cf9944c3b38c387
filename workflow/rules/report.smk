rule study_report:
    input:
        reads(
            "study_report",
            scores=once_decided(jobs.score_files),
            pieces=jobs.piece_counts,
        ),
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
    shell:
        "depspectrum step report 2> {log:q} <<< {params.plan:q}"


rule partial_report:
    """It has no inputs, which would let a run that is out of date start training."""
    input:
        reads("partial_report"),
    output:
        page=study.partial.page,
    log:
        layout.log("report", "{study}", "partial"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
    params:
        plan=plainly(lambda wildcards: jobs.plan(wildcards).as_argument()),
    shell:
        "depspectrum step report --partial 2> {log:q} <<< {params.plan:q}"


rule language_report:
    input:
        reads(
            "language_report",
            scores=once_decided(jobs.score_files),
            pieces=jobs.piece_counts,
        ),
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
    shell:
        "depspectrum step report --language {wildcards.treebank} 2> {log:q} <<< {params.plan:q}"


rule published_report:
    input:
        reads("published_report"),
    output:
        page=report(layout.report(PUBLISHED).page, category="Published"),
    log:
        layout.log("report", PUBLISHED),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
    shell:
        "depspectrum step published-report --out {output.page:q} 2> {log:q}"
