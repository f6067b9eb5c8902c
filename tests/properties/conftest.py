from hypothesis import HealthCheck, Phase, settings

# Seeded, so that a run fails only for a change in the code. Shrinking a failure would take minutes.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
