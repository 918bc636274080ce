from hypothesis import settings

pytest_plugins = ["tests.support.fixtures"]

# Seeded, so a failure repeats; with no deadline, because a first call may have to compile.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
