"""Train in a process of its own: `trainer.py STAGE DATASET RUN PRESET_JSON [KILL_AT]`.

It records the sampled indices, and sends itself SIGKILL while writing checkpoint number KILL_AT.
"""

import os
import signal
import sys
from pathlib import Path

from gimdiff_train import Preset, train
from gimdiff_train.training import checkpoint, time_budget
from gimdiff_train.training.stages import example_stage

stage, dataset, run, preset, *kill_at = sys.argv[1:]
sample_stream, save_file, saves = example_stage.sample_stream, checkpoint.save_file, []


def record_samples(*arguments):
    samples = sample_stream(*arguments)
    with Path(run, f"sampled-{os.getenv('RANK', '0')}").open("a") as file:
        print(*(each.index for each in samples), file=file)
    return samples


def save_and_kill(tensors, path, metadata):
    save_file(tensors, path, metadata)
    saves.append(path)
    if [str(len(saves))] == kill_at:
        os.truncate(path, 1000)
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


example_stage.sample_stream, checkpoint.save_file = record_samples, save_and_kill
time_budget.CHECKPOINT_SECONDS = time_budget.REPORT_SECONDS = time_budget.MIN_INTERVAL_RATIO = 0
train(stage, dataset, run, Preset.model_validate_json(preset))
