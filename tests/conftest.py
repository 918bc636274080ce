from hypothesis import settings

# Seeded, so a failure repeats; with no deadline, because a first call may have to compile.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--faults", type=int, default=0, help="run the soak, with this many faults")
