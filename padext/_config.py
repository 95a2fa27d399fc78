"""What this build is, and what it has chosen on this machine."""

from typing import Any, Literal, overload

from padext._padext import _get_config


@overload
def show_config(mode: Literal["stdout"] = "stdout") -> None: ...
@overload
def show_config(mode: Literal["dicts"]) -> dict[str, Any]: ...
def show_config(mode: str = "stdout") -> dict[str, Any] | None:
    """Print the version, compiler, SIMD tiers, cache sizes and thread count.

    With ``mode="dicts"``, return them instead.

    >>> sorted(padext.show_config("dicts"))
    ['cache', 'compiler', 'simd', 'threads', 'version']
    """
    config = _get_config()
    if mode == "dicts":
        return config
    if mode != "stdout":
        raise ValueError(f"mode must be 'stdout' or 'dicts', got {mode!r}")
    simd, cache = config["simd"], config["cache"]
    print(f"padext {config['version']}, built with {config['compiler']}")
    print(
        f"SIMD: {simd['in_use']} in use; built: {', '.join(simd['built'])}; "
        f"supported here: {', '.join(simd['supported'])}"
    )
    print(f"cache: L2 {cache['l2'] // 1024} KiB, L3 {cache['l3'] // 1024} KiB")
    print(f"threads: {config['threads']}")
    return None
