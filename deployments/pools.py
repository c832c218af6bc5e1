"""`rankwalk deploy`: put a workspace's deployments on a work pool that can run them."""

from collections.abc import Iterator
from pathlib import Path

from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import WorkPool
from prefect.exceptions import ObjectNotFound

from rankwalk.deployments.definitions import deployments, remove_dead_deployments
from rankwalk.errors import InputError
from rankwalk.workspace.paths import Workspace


def deploy(workspace: Workspace, pool: str, image: str | None = None) -> list[str]:
    """Give the deployments' names. The `image` is neither built nor pushed."""
    with get_client(sync_client=True) as client:
        try:
            _check(client.read_work_pool(pool), workspace, image)
        except ObjectNotFound:
            cure = f"make it with `prefect work-pool create {pool} --type process`"
            raise InputError(f"there is no work pool {pool!r}; {cure}") from None
    defined = deployments(workspace)
    for deployment in defined:
        deployment.apply(work_pool_name=pool, image=image)
    remove_dead_deployments(workspace)
    return [deployment.full_name for deployment in defined]


def _check(pool: WorkPool, workspace: Workspace, image: str | None) -> None:
    """Refuse now what would otherwise fail in every run."""
    variables = pool.base_job_template.get("variables", {}).get("properties", {})
    kind = f"{pool.name!r} is a {pool.type} pool"
    if "image" not in variables:
        if image:
            raise InputError(f"{kind}, which runs no image; leave out --image")
        return
    defaults = [variable.get("default") for variable in variables.values()]
    template = [defaults, pool.base_job_template.get("job_configuration")]
    if workspace.local and not any(_mounts(text, workspace.local) for text in _texts(template)):
        raise InputError(
            f"{kind}, whose containers cannot reach {workspace}; keep the workspace in a bucket "
            "(s3://BUCKET/PREFIX), or mount it at the same path in the pool's job template"
        )
    if not (image or variables["image"].get("default")):
        raise InputError(f"{kind}, and Prefect's own image lacks rankwalk; give --image")


def _mounts(text: str, folder: Path) -> bool:
    """True for a Kubernetes `mountPath` or a Docker `source:target` that holds the folder."""
    target = Path(text.split(":")[1] if ":" in text else text)
    return len(target.parts) > 1 and folder.is_relative_to(target)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
