tandem_code_objects(transfer_code_objects transfer.cl share/tandem/transfer ${tandem_chips})
