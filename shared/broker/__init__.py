"""Messages, through RabbitMQ or in memory."""


def is_embedded(url: str) -> bool:
    return url.startswith("memory:")
