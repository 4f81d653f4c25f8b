"""Fetching from data services."""

import time
from collections.abc import Iterator

from evofx.errors import InputError

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.5
SILENCE_SECONDS = 15.0
TRANSFER_SECONDS = 120.0
MAX_DOWNLOAD_BYTES = 64 * 2**20


class ServiceError(InputError):
    """A service that cannot be reached or did not send data. A copy in the cache may stand in for its answer."""


def attempts() -> Iterator[int]:
    """A few tries, with a longer pause before each."""
    for attempt in range(ATTEMPTS):
        if attempt:
            time.sleep(FIRST_PAUSE_SECONDS * 2 ** (attempt - 1))
        yield attempt


def fetch(service: str, url: str, way_out: str, query: dict[str, str] | None = None) -> bytes:
    """The body of a GET. `way_out` is the advice if there is no such thing. Only passing failures are tried again."""
    import httpx

    for _ in attempts():
        try:
            with httpx.stream("GET", url, params=query, timeout=SILENCE_SECONDS, follow_redirects=True) as response:
                problem = f"it answered {response.status_code} {response.reason_phrase}"
                if response.is_server_error or response.status_code in (408, 429):
                    continue
                if not response.is_success:
                    advice = way_out if response.status_code in (400, 404) else "Try again later."
                    raise ServiceError(f"Cannot download from {service}: {problem}. {advice}")
                body, deadline = bytearray(), time.monotonic() + TRANSFER_SECONDS
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_DOWNLOAD_BYTES or time.monotonic() > deadline:
                        raise ServiceError(f"The answer from {service} is too large or too slow. Try again later.")
                return bytes(body)
        except ServiceError:  # it is a ValueError too
            raise
        except httpx.TimeoutException:
            problem = f"it was silent for {SILENCE_SECONDS:g} seconds"
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            problem = f"you seem to be offline ({error})"
        except (ImportError, OSError, ValueError) as error:  # the last is a proxy of a kind that httpx lacks
            raise ServiceError(f"Cannot reach {service}: check the proxy and certificate settings ({error}).") from None
    raise ServiceError(f"Cannot reach {service}: {problem}. Check the connection, or try again later.")
