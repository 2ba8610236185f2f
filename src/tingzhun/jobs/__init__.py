"""Work that goes on while its caller does something else: live streams, queues, archives."""
