# A WowWee Rovio. Copy this file, give its address, and see docs/how-to/hardware.md.
# A login goes in the environment, and never here: export CURIOBOT_ROVIO_LOGIN=user:password
/**:
  ros__parameters:
    robot: hardware
    rovio:
      address: ""  # host or host:port
      head: down
