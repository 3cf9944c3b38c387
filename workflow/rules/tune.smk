rule tune:
    input:
        reads(
            "tune",
            encoder=jobs.encoder_receipts,
            train=jobs.training_set,
            dev=data.part("dev"),
            vectors=jobs.trimmed_vectors,
            origin=jobs.origin,
        ),
    output:
        record=update(trial.record),
        history=update(trial.history),
    log:
        trial.log,
    group:
        asks.group("tune")
    conda:
        jobs.environment
    threads: asks.threads
    resources:
        mem_mb=asks.memory_mb,
        runtime=asks.a_third_of_the_minutes,
        gpu=asks.own_gpus,
        gres=asks.shared_gpu,
        gpu_shares=asks.gpu_shares,
        device=asks.device,
    params:
        seed=TUNING_SEED,
        settings=lambda w: catalogue.trial_settings(w.treebank, w.model, w.trial).as_argument(),
        optional=lambda w, input: options(vectors=input.vectors, start_from=input.origin),
        force=forced("tune"),
        replaced=str(layout.replaced(trial).path),
        checkpoint_seconds=configuration.checkpoint_seconds,
    shell:
        "depspectrum step train --settings {params.settings:q} --seed {params.seed}"
        " --train {input.train:q} --dev {input.dev:q} {params.optional:q} --out {output.record:q}"
        " --replaced {params.replaced:q} {params.force} --device {resources.device}"
        " --checkpoint-seconds {params.checkpoint_seconds} 2> {log:q}"


rule select:
    input:
        reads(
            "select",
            records=jobs.trial_records,
        ),
    output:
        selection=update(layout.selection("{treebank}", "{model}", "{size}")),
    log:
        layout.log("select", "{treebank}", "{model}", "{size}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=500,
    params:
        trials=jobs.grid,
    shell:
        "depspectrum step select {input.records:q} --trials {params.trials:q}"
        " --out {output.selection:q} 2> {log:q}"
