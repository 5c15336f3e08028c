"""Finding lesions: a standard view, candidates, their measures, marks."""
