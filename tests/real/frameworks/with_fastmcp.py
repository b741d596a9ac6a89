from typing import Annotated

from fastmcp import FastMCP
from pydantic import BaseModel, Field

mcp = FastMCP("harbour")


@mcp.tool
def get_tide(port: str, days: Annotated[int, Field(description="How many days.")] = 1) -> str:
    """The next high tide.

    Args:
        port: The port's name, as the
            harbour office spells it.
    """
    return "The next high tide."


@mcp.tool()
def get_wind(port: str) -> str:
    """The wind now.

    Args:
        port: The port.

    Returns:
        The speed in knots.
    """
    return port


class Ship(BaseModel):
    """A ship that wants a berth."""

    name: str = Field(description="Its name, " "as it is registered.")  # fmt: skip


@mcp.tool(description="Books a berth.")
def book_berth(ship: Ship) -> str:
    return ship.name
