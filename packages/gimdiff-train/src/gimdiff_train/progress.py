"""A progress bar that leaves the calling process as it found it."""

from threading import RLock

from tqdm import tqdm


class ProgressBar(tqdm):
    """tqdm's defaults leave a monitor thread running, and create a multiprocessing lock.

    That lock fixes the start method, so that the caller's `set_start_method` would raise.
    """

    monitor_interval = 0


ProgressBar.set_lock(RLock())
