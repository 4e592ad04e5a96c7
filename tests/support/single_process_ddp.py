from contextlib import contextmanager

import torch
from torch.nn.parallel import DistributedDataParallel


@contextmanager
def wrap_in_ddp(module):
    store = torch.distributed.HashStore()
    torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
    try:
        yield DistributedDataParallel(module)
    finally:
        torch.distributed.destroy_process_group()
