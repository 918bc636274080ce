"""The analyses of Lee, Steyvers and Miller (2014), for any boards of rankings."""
