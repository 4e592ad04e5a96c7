import threading

import torch

from gimdiff import GimDiffusionPipeline
from gimdiff.generation.replicas import map_on_replicas


def test_replicas_run_concurrently_share_weights_and_give_the_same_latents():
    pipeline, barrier = GimDiffusionPipeline.from_pretrained(device="cpu"), threading.Barrier(2)
    thread_count = torch.get_num_threads()

    def denoise_seed(replica, seed):
        barrier.wait(timeout=60)
        return replica, replica.denoise(["a chair"], [seed], steps=2)[1]

    for seed, (replica, latents) in enumerate(map_on_replicas(pipeline, denoise_seed, [0, 1], 2)):
        assert replica.model is not pipeline.model
        assert next(replica.model.parameters()) is next(pipeline.model.parameters())
        assert torch.equal(latents, pipeline.denoise(["a chair"], [seed], steps=2)[1])
    assert torch.get_num_threads() == thread_count
