rule download:
    output:
        receipt=layout.download("{key}").receipt,
    log:
        layout.log("download", "{key}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=1000,
        downloads=1,
    params:
        source=jobs.download,
        content=lambda wildcards: jobs.downloads[wildcards.key].content,
    shell:
        "depspectrum step download --source {params.source:q} --content {params.content}"
        " --out {output.receipt:q} 2> {log:q}"


checkpoint look_for_treebank:
    input:
        download=ancient(plainly(jobs.corpus_receipts)),
    output:
        touch(data.fetched),
    log:
        layout.log("look", "{treebank}"),
    localrule: True
    resources:
        mem_mb=100,


rule split:
    """Goes first, so that bad data shows before anything trains."""
    input:
        reads(
            "split",
            download=jobs.corpus_receipts,
            files=jobs.corpus_files,
            members=once_decided(jobs.member_manifests),
        ),
    output:
        train=data.part("train"),
        dev=data.part("dev"),
        test=data.part("test"),
        manifest=data.manifest,
    log:
        layout.log("split", "{treebank}"),
    priority: 10
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
    params:
        corpus=lambda wildcards: catalogue.corpus(wildcards.treebank).as_argument(),
    shell:
        "depspectrum step split {input.members:q} --corpus {params.corpus:q}"
        " --out {output.manifest:q} 2> {log:q}"


rule subset:
    input:
        reads(
            "subset",
            train=data.part("train"),
        ),
    output:
        subset=data.subset("{size}"),
    log:
        layout.log("subset", "{treebank}", "{size}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=500,
    shell:
        "depspectrum step subset --train {input.train:q} --size {wildcards.size}"
        " --out {output.subset:q} 2> {log:q}"
