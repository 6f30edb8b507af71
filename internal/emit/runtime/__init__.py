"""The helpers that end each Dask program. The emitter joins these modules inside one function."""
