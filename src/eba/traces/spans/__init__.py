"""OpenTelemetry spans, by the GenAI or the OpenInference conventions.

otlp -> steps -> store -> linking -> history, voices -> conversations
"""
