"""`gimdiff evaluate`: measures of any model. docs/evaluation.md defines each."""

from gimdiff_train.evaluation.requests import Request, read_requests

__all__ = ["Request", "read_requests"]
