#pragma once

/* Removes as much as it can of a folder and all that it holds. It follows no link. */
void folder_remove(const char *path);
