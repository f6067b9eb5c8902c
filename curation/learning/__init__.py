"""What terms and topics share: decisions, the window of batches, the SVM and its stored versions."""
