import pytest

from reputation.files import read_logs


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name that tells nothing of the format, and read the logs back."""

    def read(content, name="log", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_logs(path, **options)

    return read
