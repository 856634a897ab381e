#!/usr/bin/python3
"""Cuts etopo5-japan.nc from NOAA's ETOPO5. Needs Debian's ferret-datasets and python3-netcdf4."""
import argparse
from pathlib import Path

import netCDF4

NODES_PER_DEGREE = 12
WEST, EAST, SOUTH, NORTH = 135, 160, 28, 47


def cut(world_path: Path, crop_path: Path) -> None:
    # The file's own longitudes are rounded, so count nodes from 0 E and from the south pole.
    columns = range(WEST * NODES_PER_DEGREE, EAST * NODES_PER_DEGREE + 1)
    rows = range((SOUTH + 90) * NODES_PER_DEGREE, (NORTH + 90) * NODES_PER_DEGREE + 1)
    with netCDF4.Dataset(world_path) as world:
        heights = world["ROSE"][rows.start:rows.stop, columns.start:columns.stop]

    with netCDF4.Dataset(crop_path, "w", format="NETCDF3_CLASSIC") as crop:
        crop.title = "ETOPO5 around Japan"
        crop.source = "NOAA National Geophysical Data Center, ETOPO5 (1988); public domain"
        crop.Conventions = "CF-1.7"
        for name, units, nodes, start in (("lon", "degrees_east", columns, 0),
                                          ("lat", "degrees_north", rows, -90)):
            crop.createDimension(name, len(nodes))
            axis = crop.createVariable(name, "f8", (name,))
            axis.units = units
            axis[:] = [start + node / NODES_PER_DEGREE for node in nodes]
        elevation = crop.createVariable("elevation", "i2", ("lat", "lon"))
        elevation.units = "m"
        elevation.positive = "up"
        elevation[:] = heights.round()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", type=Path, default=Path("/usr/share/ferret-vis/data/etopo5.cdf"))
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("etopo5-japan.nc"))
    arguments = parser.parse_args()
    cut(arguments.world, arguments.out)
