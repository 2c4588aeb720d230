"""What every subject uses: errors, files, settings and layout."""
