"""OpenTelemetry spans, by the GenAI or the OpenInference conventions.

saved spans (otlp) -> steps -> grouped on disk (store) -> linking -> history, voices -> conversations
"""
