"""Makes bridges, filters, routers and HAProxy follow the databases of Neutron and Octavia."""
