rule rehearse_model:
    """A training job cut short, with the same env, card and memory. It leaves only measurements."""
    input:
        reads(
            "rehearse_model",
            encoder=jobs.encoder_receipts,
            train=jobs.training_set,
            dev=data.part("dev"),
            vectors=jobs.rehearsed_vectors,
        ),
    output:
        measurements=layout.rehearsal("{treebank}", "{model}", "{size}"),
    log:
        layout.log("rehearse", "{treebank}", "{model}", "{size}"),
    retries: 0  # a retry would ask for more, and hide a request that is too small
    conda:
        jobs.environment
    threads: asks.threads
    resources:
        mem_mb=asks.memory_mb,
        runtime=25,
        gpu=asks.own_gpus,
        gres=asks.shared_gpu,
        gpu_shares=asks.gpu_shares,
        endpoints=jobs.endpoints,
        device=asks.device,
    params:
        settings=lambda w: catalogue.run_settings(w.treebank, w.model).as_argument(),
        optional=lambda w, input: options(vectors=input.vectors),
    shell:
        "depspectrum step rehearse --settings {params.settings:q} --train {input.train:q}"
        " --dev {input.dev:q} {params.optional:q} --device {resources.device}"
        " --out {output.measurements:q} 2> {log:q}"


rule rehearse_texts:
    """Reads the start of the raw text that a treebank's vectors will be trained on."""
    input:
        download=ancient(plainly(jobs.vector_receipts)),
    output:
        temp(touch(layout.rehearsed_texts("{treebank}"))),
    log:
        layout.log("rehearse", "{treebank}", "texts"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=3000,
    params:
        settings=lambda wildcards: catalogue.texts(wildcards.treebank).as_argument(),
    shell:
        "depspectrum step rehearse-texts --settings {params.settings:q} 2> {log:q}"
