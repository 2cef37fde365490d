"""Why a build is as it is, and why a request has none."""
