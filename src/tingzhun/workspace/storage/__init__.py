"""All that a workspace keeps on disk, and all of its SQL, as named queries."""
