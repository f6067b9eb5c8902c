"""Small encoders with random weights."""

import torch
import transformers
from sentence_transformers import SentenceTransformer

from curation.pretrained.loading import fetched
from curation.settings import Settings


def save_encoder(folder, seed, kind="bert", **options):
    """Its vectors are shorter than the default's, so that any mixing fails."""
    tokenizer = fetched(transformers.AutoTokenizer.from_pretrained, Settings().encoder, "encoder")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes, **options)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    SentenceTransformer(str(folder)).save(str(folder))
    return folder
