"""Runs the tasks of a Gatefold bundle on a Dask cluster.

A bundle is the folder that `gatefold seal` writes. A round is one pass over its input:
most jobs have one, and an iterative job such as k-means has many.

On the client, `session` holds the connection, and `round_runner` runs each round with:

- `graph`, which reads the round's tasks, and `submission`, which gives them to Dask;
- `worker_monitor`, which tracks the workers, and `worker_pool`, which chooses those
  that can run a kind of task;
- `task_tracker`, which records finished and failed tasks;
- `transfer`, which moves files for workers without shared storage.

On a worker, `attempt` runs `gatefold exec --task` and logs `events` for the client.
`bridge` serves the `gatefold` command, and `local` starts its `--cluster local`.
"""

__all__ = ["ClusterError", "Report", "WorkerRate", "execute"]
__version__ = "0.1.0"

from .report import ClusterError, Report, WorkerRate
from .session import execute
