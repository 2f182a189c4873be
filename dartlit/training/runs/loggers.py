"""The loggers that a config names. Unless it says otherwise, they write in the run's folder."""

import os

from lightning.pytorch.loggers import Logger
from sqlalchemy import URL

from dartlit.common.factory import Factory
from dartlit.training.runs.folder import RunFolder


def build_logger(factory: Factory, folder: RunFolder) -> Logger:
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    places = {"save_dir": str(folder.path)}
    # MLflow refuses the plain folder that Lightning would give it.
    if not (os.environ.get("MLFLOW_TRACKING_URI") or "tracking_uri" in factory.arguments):
        places["tracking_uri"] = str(URL.create("sqlite", database=str(folder.path.absolute() / "mlflow.db")))
        places["artifact_location"] = (folder.path.absolute() / "artifacts").as_uri()
    logger: Logger = factory.build(**places)
    return logger
