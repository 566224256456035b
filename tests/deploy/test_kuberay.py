from pathlib import Path

import yaml
from ray.serve import Application
from ray.serve.schema import ServeDeploySchema

from guard.inference.serve import app


def test_ray_accepts_the_serve_configuration_and_a_replica_fits_a_worker():
    (path,) = (Path(__file__).parents[2] / "deploy/kuberay").glob("*.yaml")
    spec = yaml.safe_load(path.read_text())["spec"]
    (application,) = ServeDeploySchema(**yaml.safe_load(spec["serveConfigV2"])).applications
    assert application.import_path == f"{app.__module__}:{app.__name__}"
    assert isinstance(app(application.args), Application)
    (workers,) = spec["rayClusterConfig"]["workerGroupSpecs"]
    assert application.args["threads"] <= int(workers["rayStartParams"]["num-cpus"])
