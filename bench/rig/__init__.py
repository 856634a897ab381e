"""What the benchmark of the balancer is built from: servers, proxies and load, all on loopback."""
