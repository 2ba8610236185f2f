"""Tables and lists as people save them: manifests, terms, facts and questions."""
