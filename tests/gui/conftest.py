import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def qgis_app(tmp_path_factory):
    """Real QGIS without a window, in a fresh profile, with the plugin loaded through classFactory."""
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(tmp_path_factory.mktemp("profile"))
    from headless import start_qgis

    return start_qgis()
