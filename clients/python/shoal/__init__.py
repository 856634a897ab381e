"""Campaigns, studies and UM-Bridge models of shoal. The `shoal` program does the work."""
from .definitions import Analyzer, Host, HostGroup, Simulator
from .errors import Error, EvaluationError, InvalidInput, NeedsConfirmation, NotFound
from .evaluation import evaluate
from .query import Query
from .runs import Analysis, ParameterSet, Run
from .serving import Model, Server, serve
from .studies import infer, optimize, propagate, sensitivity, study
from .waiting import OacisWatcher, completed
from .workspace import Workspace, connect

__all__ = [
    "Analysis", "Analyzer", "Error", "EvaluationError", "Host", "HostGroup", "InvalidInput", "Model",
    "NeedsConfirmation", "NotFound", "OacisWatcher", "ParameterSet", "Query", "Run", "Server", "Simulator",
    "Workspace", "completed", "connect", "evaluate", "infer", "optimize", "propagate", "sensitivity", "serve",
    "study",
]
