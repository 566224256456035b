# The proxy's configuration under Compose: see docs/configuration.md.
# Put files that it names, such as a calibration, in this folder. compose.yaml sets the upstream's and the store's URLs.
policies:
  default: {}
