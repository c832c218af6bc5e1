"""The one Prefect server that a test session shares."""

import pytest

PASSWORD = "tests:only"


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """A real Prefect server on loopback, which flows in this process and in its children use."""
    from rankwalk.deployments.hosting import LOOPBACK, listen, own_server

    with listen(LOOPBACK, 0) as listener, pytest.MonkeyPatch.context() as patch:
        server = own_server(tmp_path_factory.mktemp("prefect"), listener, PASSWORD)
        for service in ("SCHEDULER", "DB_VACUUM_ORPHAN_CLEANUP"):
            server.environment[f"PREFECT_SERVER_SERVICES_{service}_LOOP_SECONDS"] = "3"
        server.child.start()
        try:
            for name, value in server.environment.items():
                patch.setenv(name, value)
            import httpx
            from prefect.context import SettingsContext, get_settings_context
            from prefect.events.worker import EventsWorker
            from prefect.logging.handlers import APILogWorker
            from prefect.settings import Settings

            httpx.get(f"{server.address}/api/health", timeout=120).raise_for_status()
            with SettingsContext(profile=get_settings_context().profile, settings=Settings()):
                yield server
                APILogWorker.drain_all()
                EventsWorker.drain_all()
        finally:
            server.child.stop(grace=0)
