"""What has no kernel. The C front end calls it with arguments that it has checked."""
