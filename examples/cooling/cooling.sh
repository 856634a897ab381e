#!/bin/sh
# A cup of coffee cools towards the room's temperature, at a rate in proportion to the difference.
# Usage: cooling.sh START RATE ROOM SEED. It has no use for the seed.
exec awk -v temperature="$1" -v rate="$2" -v room="$3" 'BEGIN {
  dt = 0.1
  for (step = 1; step <= 400; step++) {
    midpoint = temperature - dt / 2 * rate * (temperature - room)
    temperature -= dt * rate * (midpoint - room)
    if (step % 10 == 0) print step * dt, temperature >"history.txt"
    if (step % 100 == 0) readings = readings (step > 100 ? ", " : "") sprintf("%.9g", temperature)
  }
  printf "{\"readings\": [%s], \"last\": %.9g}\n", readings, temperature >"_output.json"
}'
