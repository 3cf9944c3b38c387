rule train:
    """The job that trains also parses the test set, so that large weights need never be stored.

    `update` keeps an earlier run's results in place until this one has finished. Its checkpoint and
    its model folder are left undeclared, since Snakemake would copy them.
    """
    input:
        reads(
            "train",
            encoder=jobs.encoder_receipts,
            train=jobs.training_set,
            dev=data.part("dev"),
            test=data.part("test"),
            vectors=jobs.trimmed_vectors,
            origin=jobs.origin,
            selection=jobs.selection,
        ),
    output:
        record=update(seeded.record),
        history=update(seeded.history),
        predictions=update(seeded.predictions("{treebank}")),
    log:
        seeded.log,
    group:
        asks.group("train")
    conda:
        jobs.environment
    threads: asks.threads
    resources:
        mem_mb=asks.memory_mb,
        runtime=asks.minutes,
        gpu=asks.own_gpus,
        gres=asks.shared_gpu,
        gpu_shares=asks.gpu_shares,
        endpoints=jobs.endpoints,
        device=asks.device,
        keep_weights=jobs.keep_weights,
    params:
        settings=lambda w: catalogue.run_settings(w.treebank, w.model).as_argument(),
        optional=lambda w, input: options(
            vectors=input.vectors,
            start_from=input.origin,
            selection=input.selection,
            tuned=jobs.tuned(w),
        ),
        examine=jobs.examine,
        force=forced("train"),
        replaced=str(layout.replaced(seeded).path),
        replies=str(layout.replies),
        checkpoint_seconds=configuration.checkpoint_seconds,
    shell:
        "depspectrum step train --settings {params.settings:q} --seed {wildcards.seed}"
        " --train {input.train:q} --dev {input.dev:q} {params.optional:q} --out {output.record:q}"
        " --test {input.test:q} --predictions {output.predictions:q} {params.examine}"
        " --replaced {params.replaced:q} --replies {params.replies:q} {params.force}"
        " --keep-weights {resources.keep_weights} --device {resources.device}"
        " --checkpoint-seconds {params.checkpoint_seconds} 2> {log:q}"


rule predict:
    """A run's model on another treebank's test set."""
    input:
        reads(
            "predict",
            encoder=jobs.encoder_receipts,
            record=seeded.record,
            test=target_data.part("test"),
        ),
    output:
        predictions=seeded.predictions("{target}"),
    log:
        layout.log("predict", "{treebank}", "{model}", "{size}", "seed{seed}", "{target}"),
    conda:
        jobs.environment
    threads: asks.threads
    resources:
        mem_mb=asks.memory_mb,
        runtime=asks.a_third_of_the_minutes,
        gpu=asks.own_gpus,
        gres=asks.shared_gpu,
        gpu_shares=asks.gpu_shares,
        endpoints=jobs.endpoints,
        device=asks.device,
    params:
        replies=str(layout.replies),
    shell:
        "depspectrum step predict --run {input.record:q} --test {input.test:q}"
        " --out {output.predictions:q} --replies {params.replies:q} --device {resources.device}"
        " 2> {log:q}"


ruleorder: train > predict
