from paddle.host.server import main

main()
