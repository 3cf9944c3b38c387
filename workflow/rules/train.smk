rule train:
    """The job that trains also parses the test set, so that large weights need never be stored.

    Its checkpoint and its model folder are left undeclared: Snakemake deletes the declared outputs
    of a job that fails.
    """
    input:
        encoder=unchanging(jobs.encoder_receipts),
        train=jobs.training_set,
        dev=data.part("dev"),
        test=data.part("test"),
        vectors=jobs.trimmed_vectors,
        selection=jobs.selection,
    output:
        record=seeded.record,
        history=seeded.history,
        predictions=seeded.predictions("{treebank}"),
    log:
        seeded.log,
    conda:
        "../../envs/train.yaml"
    threads: jobs.threads
    resources:
        mem_mb=jobs.memory_mb,
        runtime=jobs.minutes,
        gpu=jobs.gpus,
        # Unlike params, resources can change without a rerun.
        device=jobs.device,
        keep_weights=jobs.keep_weights,
        checkpoint_seconds=str(configuration.checkpoint_seconds),
    params:
        settings=lambda w: catalogue.run_settings(w.treebank, w.model).as_argument(),
        vectors=lambda wildcards, input: option("--vectors", input.vectors),
        selection=lambda wildcards, input: option("--selection", input.selection),
        examine=jobs.examine,
    shell:
        "depspectrum step train --settings {params.settings:q} {params.selection:q} --seed {wildcards.seed}"
        " --train {input.train:q} --dev {input.dev:q} {params.vectors:q} --out {output.record:q}"
        " --test {input.test:q} --predictions {output.predictions:q} {params.examine}"
        " --keep-weights {resources.keep_weights} --device {resources.device}"
        " --checkpoint-seconds {resources.checkpoint_seconds} 2> {log:q}"
