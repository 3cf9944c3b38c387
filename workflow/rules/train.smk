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
        origin=jobs.origin,
        selection=jobs.selection,
    output:
        record=seeded.record,
        history=seeded.history,
        predictions=seeded.predictions("{treebank}"),
    log:
        seeded.log,
    conda:
        jobs.environment
    threads: jobs.threads
    resources:
        mem_mb=jobs.memory_mb,
        runtime=jobs.minutes,
        gpu=jobs.gpus,
        endpoints=jobs.endpoints,
        # Unlike params, resources can change without a rerun.
        device=jobs.device,
        keep_weights=jobs.keep_weights,
        checkpoint_seconds=str(configuration.checkpoint_seconds),
    params:
        settings=lambda w: catalogue.run_settings(w.treebank, w.model).as_argument(),
        vectors=lambda wildcards, input: option("--vectors", input.vectors),
        origin=lambda wildcards, input: option("--start-from", input.origin),
        selection=lambda wildcards, input: option("--selection", input.selection),
        tuned=lambda wildcards: option("--tuned", jobs.tuned(wildcards)),
        examine=jobs.examine,
        replies=lambda wildcards: str(layout.replies),
    shell:
        "depspectrum step train --settings {params.settings:q} {params.selection:q} {params.tuned:q}"
        " --train {input.train:q} --dev {input.dev:q} {params.vectors:q} --out {output.record:q}"
        " --test {input.test:q} --predictions {output.predictions:q} {params.examine}"
        " --seed {wildcards.seed} {params.origin:q} --replies {params.replies:q}"
        " --keep-weights {resources.keep_weights} --device {resources.device}"
        " --checkpoint-seconds {resources.checkpoint_seconds} 2> {log:q}"


rule predict:
    """A run's model on another treebank's test set."""
    input:
        encoder=unchanging(jobs.encoder_receipts),
        record=seeded.record,
        test=target_data.part("test"),
    output:
        predictions=seeded.predictions("{target}"),
    log:
        layout.log("predict", "{treebank}", "{model}", "{size}", "seed{seed}", "{target}"),
    conda:
        jobs.environment
    threads: jobs.threads
    resources:
        mem_mb=jobs.memory_mb,
        runtime=lambda wildcards, attempt: max(10, jobs.minutes(wildcards, attempt) // 3),
        gpu=jobs.gpus,
        endpoints=jobs.endpoints,
        device=jobs.device,
    params:
        replies=lambda wildcards: str(layout.replies),
    shell:
        "depspectrum step predict --run {input.record:q} --test {input.test:q}"
        " --out {output.predictions:q} --replies {params.replies:q} --device {resources.device}"
        " 2> {log:q}"


ruleorder: train > predict
